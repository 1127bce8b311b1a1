"""The images that are taken as covers."""

LARGEST_IMAGE = 32 * 2**20
MOST_PIXELS = 64_000_000
# Raster formats only: an SVG could carry a script.
EXTENSIONS = {"JPEG": "jpg", "PNG": "png", "GIF": "gif", "WEBP": "webp", "BMP": "bmp"}
CONTENT_TYPES = {extension: f"image/{name.lower()}" for name, extension in EXTENSIONS.items()}
