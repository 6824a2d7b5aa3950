/* Gives Wine's Direct3D 12 the shared handles that it lacks, for the CUDA emulator to import. Wine
 * has no debug layer either, so this also checks the states of textures and the rules of copies. */
#ifndef TESTS_TEXTURES_D3D12_STAND_IN_H
#define TESTS_TEXTURES_D3D12_STAND_IN_H

#include "player/d3d12/painter.h"

void disguise_d3d12(const painter *real);

#endif
