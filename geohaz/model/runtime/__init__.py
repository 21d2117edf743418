"""A saved model, and scoring with it. Nothing here needs scikit-learn."""
