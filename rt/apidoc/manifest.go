package apidoc

import "strings"

// manifestKeys has an example of each key, and its help. A test holds them to package mesh.
var manifestKeys = [][2]string{
	{`name = "my-kernel"`, "The program's name: 1 to 15 of a-z, 0-9 and -. Slots are given in name order.\nDefault: the name of its folder."},
	{`nodes = 4`, "How many blocks of threads take tickets: 1 to 32, or \"fit\" for as many as stay resident (4 in a simulator).\nDefault: 1."},
	{`warps = 4`, "The size of a node, at 32 threads a warp: 1 to 32.\nDefault: 1."},
	{`view_bytes = 0x4000`, "The size of the program's view, its own part of the mailbox. All views share 7 MiB.\nDefault: 4096."},
	{`shared_bytes = 1024`, "Each node's shared memory, which mesh_ctx_shared hands out.\nDefault: 0."},
	{`scratch_bytes = 0x100000`, "Memory on the device, zeroed at load. A script fills it with p.write_scratch. See mesh_ctx_scratch_view.\nDefault: 0."},
	{`param = 7`, "The u32 that mesh_ctx_param returns.\nDefault: 0."},
	{`counters = ["hits", "", "misses"]`, "Names for the four counters of mesh_ctx_count. \"\" skips one."},
	{`fields = ["total:u32:0x10", "mean:f32:0x14"]`, "Named words of the view, each as \"name:type:offset\", for the page and for p.field. The types are u32, f32 and u64."},
	{`reads = ["sensor"]`, "The programs whose views this one may open with mesh_ctx_peer_view. [\"*\"] grants the whole mailbox."},
	{`input = 256`, "The bytes of the input queue, a power of two. The queue lies at the end of the view."},
	{`request = "0x100:256,0x200:256"`, "The request window and then the response window, each as offset:bytes in the view."},
	{`request_to = "all"`, "Whether a request is one ticket (\"one\"), or as many as there are nodes (\"all\"), so that they can meet at mesh_ctx_grid_barrier. Their args count from 0, and one of them responds.\nDefault: \"one\"."},
	{`inbox = "0x400:16:64"`, "A pipe into this program, as offset:capacity:record_bytes. The capacity is a power of two, and half of it is for the host's records."},
	{`inbox_type = "row"`, "A name for what the inbox's records are. A producer that names a type in feeds must match it."},
	{`feeds = ["consumer:row"]`, "The inboxes that this program may push to, each as \"consumer\" or \"consumer:type\"."},
	{`policy = "continuous"`, "What the program is sent while it is started: batch after batch (\"continuous\"), a batch hz times a second (\"periodic\"), or nothing (\"on_demand\", \"job\").\nDefault: \"on_demand\"."},
	{`hz = 30`, "Batches a second, under the periodic policy.\nDefault: 30."},
	{`fanout = 4`, "The OP_TASK tickets in a policy's batch. Their args count from 0.\nDefault: 1."},
	{`arg = "view_u32:0x10"`, "Adds the view's u32 at that offset, read as they are published, to the args of the policy's tickets.\nDefault: \"index\", which adds nothing."},
	{`in_flight = "free"`, "Whether a continuous policy waits for a whole batch to end (\"batch\"), or replaces each ticket that does (\"free\").\nDefault: \"batch\"."},
	{`autostart = true`, "Whether the policy starts without p.start().\nDefault: false."},
	{`view_abi = 2`, "The revision of the view's layout. An upgrade that changes it, or view_bytes, starts the program afresh.\nDefault: 0."},
	{`snap_bytes = 0x1000`, "How many of the view's first bytes a rollback restores.\nDefault: 0."},
	{`peer = "lockstep"`, "Lets the program use the exchange page, to keep in step with its copies in other systems. One program of a mesh at most.\nDefault: \"none\"."},
	{`systems = 2`, "How many copies of the whole mesh run, each with its own mailbox: 1 to 8.\nDefault: 1."},
	{`abi = 6`, "The revision of the runtime that the source is written for. Only 6 runs here."},
}

// settingsKeys is the same for a CUDA program's cuda.toml.
var settingsKeys = [][2]string{
	{`arch = "sm_80"`, "The GPU's architecture, which sets its limits and __CUDA_ARCH__: sm_75 to sm_90.\nDefault: \"sm_80\"."},
	{`defines = ["N=1024", "DEBUG"]`, "Macros for every source file, as -D gives them."},
	{`include = ["common"]`, "Folders in which #include also looks, as -I gives them, and headers that every source file begins with."},
	{`args = ["256", "--verify"]`, "The arguments that main gets, from argv[1] on."},
	{`stdin = "input.txt"`, "The file that the program reads as its standard input."},
}

func keyItems(keys [][2]string) (items []Item) {
	for _, key := range keys {
		name, _, _ := strings.Cut(key[0], " ")
		items = append(items, Item{Name: name, Kind: "key", Signature: key[0], Help: key[1]})
	}
	return items
}
