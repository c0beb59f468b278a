"""What is extracted from the frames once for the whole audience: saliency, text and the read-out."""
