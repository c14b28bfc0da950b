"""Exploring one view: masks, distance, saliency, colour as sound, and finding things."""
