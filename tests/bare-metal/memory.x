/* A micro:bit, which the runner enlarges to hold unoptimised code. */
MEMORY
{
  FLASH : ORIGIN = 0x00000000, LENGTH = 8M
  RAM   : ORIGIN = 0x20000000, LENGTH = 1M
}
