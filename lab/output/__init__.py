"""The views of a result: run folders, TensorBoard, figures, statistics and wording."""
