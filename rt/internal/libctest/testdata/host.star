program("cases").call(arg = int(args["count"]))
