# Where a frame stands in its stream, so that a later stage notices a gap or a restart by itself.

uint64 stream  # id of one unbroken run of frames; a restart or a jump in time makes a new one
uint64 sequence  # frames since the stream's first
float64 time  # s since the stream's first frame
bool last  # true on a recording's last frame
