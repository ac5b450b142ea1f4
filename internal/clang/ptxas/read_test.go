package ptxas

import (
	"reflect"
	"testing"

	"meshplayground/internal/event"
)

func TestReadReport(t *testing.T) {
	got := readReport(`ptxas warning : For profile sm_80 adjusting per thread register count of 8 to lower bound of 24 registers
ptxas info    : 39 bytes gmem, 24 bytes cmem[4]
ptxas info    : Compiling entry function 'fill' for 'sm_80'
ptxas info    : Function properties for fill
    0 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads
ptxas info    : Used 10 registers, used 0 barriers, 360 bytes cmem[0]
ptxas info    : Compiling entry function 'warning' for 'sm_80'
ptxas info    : Function properties for warning
    8 bytes stack frame, 4 bytes spill stores, 12 bytes spill loads
ptxas info    : Used 38 registers, used 2 barriers, 24 bytes cumulative stack size, 2048 bytes smem, 364 bytes cmem[0]
ptxas info    : Function properties for callee
    16 bytes stack frame, 16 bytes spill stores, 16 bytes spill loads
`)
	want := map[string]*event.Assembly{
		"fill":    {Registers: 10},
		"warning": {Registers: 38, Barriers: 2, SharedBytes: 2048, StackBytes: 24, SpillStoreBytes: 20, SpillLoadBytes: 28},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v and %+v", got["fill"], got["warning"])
	}
}

func TestReadSASS(t *testing.T) {
	got := readSASS(`	.section	.text.fill,"ax",@progbits
fill:
	//## File "a.cu", line 18
        /*0000*/              @!P0 STG.E [R2.64], R7 ;
.L_x_0:
        /*0010*/                   BRA .L_x_0;
$fill$callee:
        /*0020*/                   RET ;
        /*0030*/                   NOP;
.L_x_6:
`)
	want := map[string][]event.CodeLine{"fill": {
		{Text: "0000  @!P0 STG.E [R2.64], R7", File: "a.cu", Line: 18},
		{Text: ".L_x_0:", File: "a.cu", Line: 18},
		{Text: "0010  BRA .L_x_0", File: "a.cu", Line: 18},
		{Text: "$fill$callee:"},
		{Text: "0020  RET"},
	}}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
}
