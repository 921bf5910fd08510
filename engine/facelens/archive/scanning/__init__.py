"""Reading folders of photos and videos into the library.

Scanning bit by bit gives what one fresh scan gives, and the user's answers. So a file is known by what it holds and
never by its path, and a photo is given up only once every file has been seen.
"""
