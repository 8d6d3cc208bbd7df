import { parsePtx, type Body, type PtxModule } from '../../../emulator/index';

export const HEADER = '.version 8.5 .target sm_89 .address_size 64\n';

export const parse = (text: string): PtxModule => parsePtx(HEADER + text, 'test.ptx');
export const inKernel = (statements: string) => `.entry k() { .reg .b32 %r<4>; .reg .pred %p; ${statements} }`;
export const bodyOf = (statements: string): Body => parse(inKernel(statements)).functions.get('k')!.body!;

/** Has most of what compilers emit. */
export const SAMPLE = `// A comment with an accent: é
.version 8.5
.target sm_89, debug
.address_size 64

.extern .func (.param .b32 status) vprintf(.param .b64 format, .param .b64 values);
.global .align 4 .u32 table[2][2] = {{1, 2}, {3, 0x10}};
.const .align 8 .u64 pointers[] = {generic(table), table+4};
.extern .shared .align 16 .b8 dynamic[];

.func (.reg .f32 %result) twice(.reg .f32 %x) {
  add.f32 %result, %x, %x;
  ret;
}

.visible .entry main(.param .u64 .ptr .global .align 8 data, .param .align 4 .b8 pair[8])
.maxntid 256, 1, 1
{
  .local .align 8 .b8 __local_depot0[16];
  .reg .pred %p<2>;
  .reg .b32 %r<4>;
  .reg .f32 %f<2>;
  .reg .b64 %rd<2>;
  .loc 1 7 3
$L__begin:
  ld.param.u64 %rd0, [data];
  mov.u32 %r0, %tid.x; /* a block
  comment */ setp.lt.s32 %p0|%p1, %r0, -(1 << 4);
  @!%p0 bra $L__end;
  .loc 1 2 9, function_name $L__name+1, inlined_at 1 7 3
  ld.global.v2.u32 {%r1, _}, [%rd0+-8];
  {
    .reg .b32 %r1;
    mov.b32 %r1, 0f3F800000;
    call.uni (%f0), twice, (%f1);
  }
  .pragma "nounroll";
$L__end:
  ret;
}

.file 1 "/données/my kernel.cu", 1700000000, 120
.section .debug_str {
$L__name:
.b8 95, 102, 0
.b32 .debug_abbrev
.b64 $L__begin
}
`;
