"""Data: generated sets, lag embedding, reading files and the LightningDataModule."""
