package matrix

// Product is a family of mma, mma.sp or wmma.mma instructions. Factors are the types of A and B, and Sums those of C and D.
type Product struct {
	Name, Shapes, Factors, Sums string
	Version, SM                 int
}

const wmmaShapes = "m16n16k16 m32n8k16 m8n32k16"

// Products are all that the simulator runs.
var Products = []Product{
	{"mma", "m8n8k4", "f16", "f16 f32", 64, 70},
	{"mma", "m16n8k8", "f16", "f16 f32", 65, 75},
	{"mma", "m16n8k16", "f16", "f16 f32", 70, 80},
	{"mma", "m16n8k8 m16n8k16", "bf16", "f32", 70, 80},
	{"mma", "m16n8k4 m16n8k8", "tf32", "f32", 70, 80},
	{"mma", "m16n8k32", "e4m3 e5m2", "f32", 84, 89},
	{"mma", "m16n8k16 m16n8k32", "e4m3 e5m2", "f16 f32", 87, 89},
	{"mma", "m8n8k4", "f64", "f64", 70, 80},
	{"mma", "m16n8k4 m16n8k8 m16n8k16", "f64", "f64", 78, 90},
	{"mma", "m8n8k16", "s8 u8", "s32", 65, 75},
	{"mma", "m16n8k16 m16n8k32", "s8 u8", "s32", 70, 80},
	{"mma", "m8n8k32", "s4 u4", "s32", 65, 75},
	{"mma", "m16n8k32 m16n8k64", "s4 u4", "s32", 70, 80},
	{"mma", "m8n8k128", "b1", "s32", 70, 75},
	{"mma", "m16n8k128 m16n8k256", "b1", "s32", 70, 80},
	{"mma.sp", "m16n8k16 m16n8k32", "f16", "f16 f32", 71, 80},
	{"mma.sp", "m16n8k16 m16n8k32", "bf16", "f32", 71, 80},
	{"mma.sp", "m16n8k8 m16n8k16", "tf32", "f32", 71, 80},
	{"mma.sp", "m16n8k64", "e4m3 e5m2", "f32", 84, 89},
	{"mma.sp", "m16n8k32 m16n8k64", "s8 u8", "s32", 71, 80},
	{"mma.sp", "m16n8k64 m16n8k128", "s4 u4", "s32", 71, 80},
	{"wmma.mma", wmmaShapes, "f16", "f16 f32", 63, 70},
	{"wmma.mma", wmmaShapes, "bf16", "f32", 70, 80},
	{"wmma.mma", "m16n16k8", "tf32", "f32", 70, 80},
	{"wmma.mma", "m8n8k4", "f64", "f64", 70, 80},
	{"wmma.mma", wmmaShapes, "s8 u8", "s32", 63, 72},
	{"wmma.mma", "m8n8k32", "s4 u4", "s32", 63, 75},
	{"wmma.mma", "m8n8k128", "b1", "s32", 63, 75},
}
