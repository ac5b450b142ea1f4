package clang

import (
	"bytes"
	"regexp"
	"strings"
	"testing"

	"meshplayground/internal/mesh"
)

const vectorCopies = `struct __align__(16) Pair { double x, y; };
struct Loose { float x, y, z, w; };
__global__ void copy(const float4 *in, float4 *out) { out[threadIdx.x] = in[threadIdx.x]; }
__global__ void change(float4 *p) { float4 v = p[threadIdx.x]; v.x += 1; p[threadIdx.x + 32] = v; }
__global__ void own(const Pair *in, Pair *out) { out[threadIdx.x] = in[threadIdx.x]; }
__global__ void wide(const double4 *in, double4 *out) { out[threadIdx.x] = in[threadIdx.x]; }
__global__ void loose(const Loose *in, Loose *out) { out[threadIdx.x] = in[threadIdx.x]; }
__global__ void cast(float *p) {
  __shared__ float tile[32][4];
  *(float4 *)&tile[threadIdx.x][0] = *(float4 *)&p[4 * threadIdx.x];
  __syncthreads();
  *(float4 *)&p[4 * threadIdx.x] = *(float4 *)tile[31 - threadIdx.x];
}
__global__ void part(const float4 *in, float *out) {
  float4 v = in[threadIdx.x];
  out[threadIdx.x] = v.x + v.z;
}
__global__ void pixel(uchar4 *p) { uchar4 v = p[threadIdx.x]; v.x = 1 + v.y; p[threadIdx.x + 32] = v; }
__global__ void shorts(short4 *p) { short4 v = p[threadIdx.x]; v.x += 1; p[threadIdx.x + 32] = v; }
__device__ int warned() {}
`

// The counts are those of nvcc's PTX: all accesses, and those of 16 bytes.
func TestAlignedStructsMoveByVectors(t *testing.T) {
	program := loadCUDA(t, mesh.Files{"main.cu": []byte(vectorCopies)}, mesh.Settings{})
	access, vector := regexp.MustCompile(`\t(ld|st)\.[^p]\S*`), regexp.MustCompile(`\.v4\..32$|\.v2\..64$`)
	eachCompiler(t, func(t *testing.T, _ string) {
		result, err := CompileCUDA(t.Context(), program, ModulesOnly, Options{})
		if err != nil || len(result.Findings) != 1 || result.Findings[0].Line != 20 {
			t.Fatal(err, describeFindings(result.Findings))
		}
		ptx := result.Modules["main.cu"]
		kernels := strings.Split(string(ptx), ".entry ")[1:]
		for i, want := range [][2]int{{2, 2}, {2, 2}, {2, 2}, {4, 4}, {8, 0}, {4, 4}, {2, 1}, {2, 0}, {2, 0}} {
			var got [2]int
			for _, instruction := range access.FindAllString(kernels[i], -1) {
				got[0]++
				got[1] += len(vector.FindAllString(instruction, 1))
			}
			if got != want {
				t.Errorf("got %v accesses and vectors, want %v, in %s", got, want, kernels[i])
			}
		}
		if at, _ := firstUse(ptx, "st.shared"); at.File != "main.cu" || at.Line != 10 {
			t.Errorf("the store to the tile is at %v", at)
		}
		if part := kernels[6]; !strings.Contains(part[strings.LastIndex(part[:strings.Index(part, "ld.global")], ".loc"):], "main.cu:15:") {
			t.Errorf("the load has not its own line in %s", part)
		}
		confined, err := CompileCUDA(t.Context(), program, ModulesOnly, newServer().serving(program.Files, Options{}))
		if got := confined.Modules["main.cu"]; err != nil || !bytes.Equal(withoutComments(got), withoutComments(ptx)) {
			t.Errorf("confined, the PTX differs: %v %v\n%s", err, confined.Findings, got)
		}
	})
}

func TestTwoLaunchesChangeNothingElse(t *testing.T) {
	settings := mesh.Settings{Arch: 86, Defines: []string{"FACTOR=777"}, Includes: []string{"first.h"}}
	eachCompiler(t, func(t *testing.T, _ string) {
		var modules [][]byte
		for _, files := range []mesh.Files{inlining, inlining.Overlay(mesh.Files{"unused.h": []byte("float4")})} {
			result, err := CompileCUDA(t.Context(), loadCUDA(t, files, settings), ModulesOnly, Options{})
			if err != nil || len(result.Findings) > 0 {
				t.Fatal(err, result.Findings)
			}
			modules = append(modules, result.Modules["main.cu"])
		}
		if !bytes.Equal(modules[0], modules[1]) {
			t.Errorf("one launch gives\n%s\nand two give\n%s", modules[0], modules[1])
		}
	})
}
