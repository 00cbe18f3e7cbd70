"""MEAformer (Chen et al. 2023): modality encoders, cross-modal fusion and the losses."""
