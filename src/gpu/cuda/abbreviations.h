/* The commonest pieces of PTX. In the embedded modules, byte 128 + i stands for piece i, which
 * takes two fifths off their size. shrink_ptx.cmake reads this list, and replaces them in its
 * order. */
#ifndef YF_CUDA_ABBREVIATIONS_H
#define YF_CUDA_ABBREVIATIONS_H

/* clang-format off */
static const char *const yf_ptx_pieces[] = {
    "add.s64 D", "fma.rn.f32 F", "ld.shared.u32 R", "add.s32 R", "mov.u32 R", "cvt.u64.u32 D",
    "prmt.b32 R", "and.b32 R", "shl.b32 R", "setp.eq.s32 P", "cvt.rni.sat.u8.f32 R",
    "cvt.rni.sat.u16.f32 R", "selp.b32 R", "mov.b32 F", "ld.shared.u8 R", "mul.f32 F",
    "setp.ne.s32 P", "cvt.s64.s32 D", "or.b32 R", "cvt.u32.u64 R", "mad.lo.s32 R", "mul.lo.s32 R",
    "min.s32 R", "setp.lt.u32 P", "mov.b32 R", "setp.ge.s32 P", "setp.ge.u32 P", "or.pred P",
    "mul.wide.u32 D", "ld.shared.u16 R", "add.f32 F", "ld.shared.f32 F", "ld.shared.u64 D",
    "sub.s32 R", "mov.f32 F", "shr.u32 R", "shr.s32 R", "sub.f32 F", "and.pred P", "bfe.u32 R",
    "selp.f32 F", "setp.lt.s32 P", "mul.wide.s32 D", "max.s32 R", "setp.gt.s32 P", "ld.global.nc.u",
    "st.global.", "st.shared.", "ld.shared.", "bra.uni LBB0_", " bra LBB0_", "LBB0_",
    "bar.warp.sync -1", "setp.", "cvt.", ".f32 F", ".s32 ", ".b32 ", ",R1", ",R2", ",R3", ",R4",
    ",R5", ",R6", ",R7", ",R8", ",R9", ",F1", ",F2", ",F3", ",F4", ",F5", ",F6", ",F7", ",F8",
    ",F9", ",D1", ",D2", ",D3", ",D4", ",D5", ",D6", ",D7", ",D8", ",D9",
};
/* clang-format on */

#endif
