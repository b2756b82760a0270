PYTHON ?= $(abspath ../.venv/bin/python)
VERSION := $(shell $(PYTHON) -c "import json; print(json.load(open('package.json', 'rb'))['version'])")
VSIX := ../branchline-$(VERSION).vsix
BIN := ../node_modules/.bin
MODULES := ../node_modules/.package-lock.json
CODE_SERVER := $(abspath ../.tools/code-server)
ESBUILD := $(BIN)/esbuild --bundle --log-level=warning --target=es2022
FORMATTED := --print-width=120 src test webview/*.ts *.mjs ../server/branchline/coverage/report/*.js
IN_VS_CODE := VSIX=$(VSIX) CODE_SERVER=$(CODE_SERVER) PYTHON=$(PYTHON) node
TESTS ?= *
export PATH := $(abspath ../.tools/node/bin):$(PATH)

.PHONY: vsix lint format test screenshots latency tools compiled-tests

vsix: $(MODULES)
	$(PYTHON) scripts/bundle.py
	$(ESBUILD) --minify --outdir=dist --platform=node --external:vscode src/extension.ts
	$(ESBUILD) --minify --outdir=dist webview/panel.ts webview/panel.css
	$(BIN)/vsce package --no-dependencies --allow-missing-repository --no-rewrite-relative-links \
		--skip-license --readme-path dist/README.md --out $(VSIX) >build/vsce.log
	@tail -1 build/vsce.log

lint: $(MODULES)
	$(BIN)/prettier --log-level=warn --check $(FORMATTED)
	$(BIN)/tsc -p .
	$(BIN)/tsc -p webview
	cd .. && node_modules/.bin/eslint --config client-vscode/eslint.config.mjs client-vscode server/branchline/coverage/report

test: vsix tools compiled-tests
	$(IN_VS_CODE) --test --test-concurrency=1 --test-reporter=spec build/test/$(TESTS).test.js

# Draws docs/images again.
screenshots: vsix tools compiled-tests
	$(IN_VS_CODE) build/test/screenshots.js ../docs/images

# FILE is in WORKSPACE, and a statement of one of its procedures starts on LINE.
latency: vsix tools compiled-tests
	$(IN_VS_CODE) build/test/latency.js $(WORKSPACE) $(FILE) $(LINE)

format: $(MODULES)
	$(BIN)/prettier --log-level=warn --write $(FORMATTED)

compiled-tests: $(MODULES)
	rm -rf build/test build/failures
	$(ESBUILD) --outdir=build/test --platform=node --packages=external test/*.ts

tools: $(CODE_SERVER)/fetched
	@command -v chromium >/dev/null || command -v chromium-browser >/dev/null || command -v google-chrome >/dev/null \
		|| { [ "$$(id -u)" = 0 ] && apt-get update -qq && DEBIAN_FRONTEND=noninteractive \
			apt-get install -y -qq --no-install-recommends chromium fonts-dejavu-core >/dev/null; } \
		|| { echo "The editor's tests need Chromium on PATH. On Debian: sudo apt-get install chromium" >&2; exit 1; }

../.tools/node/fetched $(CODE_SERVER)/fetched:
	$(MAKE) -C .. .tools/$(notdir $(@D))/fetched

$(MODULES): ../package-lock.json | ../.tools/node/fetched
	cd .. && npm ci --ignore-scripts --no-audit --no-fund --loglevel=error
