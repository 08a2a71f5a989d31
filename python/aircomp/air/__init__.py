"""Everything between the encoders' symbols and the decoder's: hardware, channel and noise."""
