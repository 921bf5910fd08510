# Installers. See docs/contributing.md.

.PHONY: installer installer-test wheel-test

installer: $(READY)
	@$(INSTALL) --requirement packaging/requirements.txt
	$(PYTHON) packaging/build.py

installer-test: $(READY)
	$(PYTHON) -m tests.installers $(ARGS)

wheel-test: $(READY)
	$(PYTHON) -m tests.installers.pip_routes
