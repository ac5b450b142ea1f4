load("../host.star", "check")

def from_file():
    print("the secret script has begun")
    check([int(x) for x in read_file("secret.txt", "text").split()] * 50)

case("many numbers", from_file, points = 6)
