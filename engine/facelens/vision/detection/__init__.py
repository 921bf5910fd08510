"""Finding faces and their landmarks, in stills and in video alike."""
