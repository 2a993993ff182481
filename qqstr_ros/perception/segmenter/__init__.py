"""SAM 2.1 decides what is an object on keyframes, and optical flow carries its masks between them."""
