/* Arm's MPS2 board with the AN386 image. The sizes are those of a real part. */
MEMORY
{
  FLASH : ORIGIN = 0x00000000, LENGTH = 512K
  RAM   : ORIGIN = 0x20000000, LENGTH = 256K
}
