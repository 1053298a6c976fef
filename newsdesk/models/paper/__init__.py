"""Maskey and Hirschberg's summarizer and Liu and Liu's soundbite classifier, as published."""
