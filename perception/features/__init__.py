"""What is extracted from the frames once for the whole audience: saliency, regions, tracks and the read-out."""
