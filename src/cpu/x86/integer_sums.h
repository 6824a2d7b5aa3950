/* A file whose loops keep many vectors of integer sums includes this first. Two of GCC's passes
 * would make it copy and spill those sums in every round. */
#ifndef YF_CPU_X86_INTEGER_SUMS_H
#define YF_CPU_X86_INTEGER_SUMS_H

#if defined __GNUC__ && !defined __clang__
#pragma GCC optimize("no-tree-pre", "no-tree-ter")
#endif

#endif
