# One ticket gets two keys: the whole warp clears the cells that its leader then sets.
life = program("life")
life.input("c ")
expect(life.call(), 5, "a glider has five cells")
