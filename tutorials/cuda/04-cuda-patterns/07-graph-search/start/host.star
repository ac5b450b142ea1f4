def search(roads):
    """roads[town] lists its neighbours. The search starts at town 0."""
    ends, towns = [0], len(roads)
    for own in roads:
        ends.append(ends[-1] + len(own))
    starts = buffer(ends, "i32")
    neighbours = buffer([to for own in roads for to in own], "i32")
    distance = buffer([0] + [-1] * (towns - 1), "i32")
    frontier, next = buffer([0] * towns, "i32"), buffer([0] * towns, "i32")
    size, found = 1, 1
    for ring in range(1, towns + 1):
        next_size = buffer([0], "i32")
        args = [starts, neighbours, distance, ring, frontier, size, next, next_size]
        kernel("expand").launch((size + 63) // 64, 64, args = args)
        size, frontier, next = next_size.read()[0], next, frontier
        found += size
        if size <= 0 or size > towns:
            break
    return distance.read(), found

def reference(roads):
    distance, queue = [0] + [-1] * (len(roads) - 1), [0]
    while queue:
        town = queue.pop(0)
        for to in roads[town]:
            if distance[to] < 0:
                distance[to] = distance[town] + 1
                queue.append(to)
    return distance

small = [[1, 2], [0, 3, 4], [0, 4, 5], [1], [1, 2], [2], []]
print("distances:", search(small)[0])

for roads in [small, [rand_ints(4, 0, 300) for _ in range(300)]]:
    got, found = search(roads)
    want = reference(roads)
    if not expect(got, want, "the distances of %d towns" % len(roads)):
        break
    if not expect(found, len([d for d in want if d >= 0]), "towns in all frontiers"):
        break
