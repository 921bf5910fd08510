"""Who came, and when: recordings, members and the register."""
