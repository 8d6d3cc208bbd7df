/** The numbers of the DWARF standard that CUDA compilers use. */

export const TAG = {
  ...{ array: 0x01, class: 0x02, enumeration: 0x04, parameter: 0x05, block: 0x0b, member: 0x0d, pointer: 0x0f },
  ...{ reference: 0x10, struct: 0x13, subroutineType: 0x15, typedef: 0x16, union: 0x17, inheritance: 0x1c },
  ...{ inlined: 0x1d, subrange: 0x21, base: 0x24, const: 0x26, enumerator: 0x28, subprogram: 0x2e, variable: 0x34 },
  ...{ volatile: 0x35, restrict: 0x37, rvalueReference: 0x42 },
} as const;

export const AT = {
  ...{ location: 0x02, name: 0x03, byteSize: 0x0b, bitOffset: 0x0c, bitSize: 0x0d, lowPc: 0x11, highPc: 0x12 },
  ...{ constValue: 0x1c, upperBound: 0x2f, abstractOrigin: 0x31, count: 0x37, memberLocation: 0x38, declFile: 0x3a },
  ...{ declLine: 0x3b, declaration: 0x3c, encoding: 0x3e, specification: 0x47, type: 0x49, callFile: 0x58 },
  ...{ callLine: 0x59, linkageName: 0x6e, mipsLinkageName: 0x2007 },
} as const;

export const FORM = {
  ...{ addr: 0x01, block2: 0x03, block4: 0x04, data2: 0x05, data4: 0x06, data8: 0x07, string: 0x08, block: 0x09 },
  ...{ block1: 0x0a, data1: 0x0b, flag: 0x0c, sdata: 0x0d, strp: 0x0e, udata: 0x0f, refAddr: 0x10, ref4: 0x13 },
  ...{ secOffset: 0x17, exprloc: 0x18, flagPresent: 0x19 },
} as const;

export const ENCODING = { boolean: 2, float: 4, signed: 5, signedChar: 6 } as const;

export const OP = { addr: 0x03, constu: 0x10, consts: 0x11, plusUconst: 0x23, regx: 0x90, stackValue: 0x9f } as const;
