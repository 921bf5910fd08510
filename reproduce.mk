# make reproduce DATA=FOLDER redraws the papers' experiments into output/reproduce. See docs/training.md.
# FOLDER holds orl, yale, jaffe, lfw and families. QUICK=1 runs a small part of each experiment.

# Weights that lie beside the data are used, unless FACELENS_MODELS or MODELS names others.
MODELS ?= $(or $(FACELENS_MODELS),$(shell for d in "$(DATA)/models" "$(DATA)/../models"; do [ -d "$$d" ] && echo "$$d" && break; done))

.PHONY: reproduce

reproduce: $(READY)
	$(if $(DATA),,$(error Say where the data is: make reproduce DATA=FOLDER, a folder that holds orl, yale, jaffe and lfw))
	@$(PYTHON) main.py $(if $(MODELS),--models "$(MODELS)") $(ARGS) reproduce "$(DATA)" $(if $(QUICK),--quick)
