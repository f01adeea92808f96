/* Arm's MPS2 boards. The baked scene has a part of the flash to itself, so it can be replaced without a new program. */
MEMORY
{
  FLASH : ORIGIN = 0x00000000, LENGTH = 512K
  SCENE : ORIGIN = 0x00080000, LENGTH = 3584K
  RAM   : ORIGIN = 0x20000000, LENGTH = 4M
}

_scene_start = ORIGIN(SCENE);
_scene_end = ORIGIN(SCENE) + LENGTH(SCENE);
