# A short answer shows each race, and needs no reference.
model = program("transformer")
tensors, offset = read_file("model.safetensors"), 0
for name in ["embedding", "position", "query", "key", "value", "output", "up", "down", "unembedding"]:
    model.write_scratch(offset, tensors[name])
    offset += 2 * len(tensors[name])
model.request("ten")
