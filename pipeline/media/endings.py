"""The endings by which a folder's media are told from its other files."""

VIDEOS = {
    *(".mp4", ".m4v", ".mov", ".3gp", ".mkv", ".webm", ".avi", ".wmv", ".asf", ".flv"),
    *(".mpg", ".mpeg", ".vob", ".ts", ".mts", ".m2ts", ".ogv", ".mxf", ".dv"),
}
SOUNDS = {
    *(".mp3", ".m4a", ".aac", ".wav", ".aif", ".aiff", ".caf"),
    *(".flac", ".ogg", ".oga", ".opus", ".mka", ".wma", ".amr"),
}
PICTURES = {
    *(".jpg", ".jpeg", ".jfif", ".png", ".webp", ".bmp"),
    *(".heic", ".heif", ".hif", ".avif", ".tif", ".tiff"),
}
MEDIA = VIDEOS | SOUNDS | PICTURES
