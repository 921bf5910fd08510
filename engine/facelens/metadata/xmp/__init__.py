"""Names of faces in XMP, which digiKam, Lightroom and Windows share."""
