"""What files say about themselves: dates, and the names in XMP and Picasa's files. It knows no library."""
