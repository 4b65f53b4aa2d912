.PHONY: demo test lint

demo:
	@scripts/setup.sh
	@.venv/bin/likemine up --demo $(if $(PORT),--port $(PORT))

test:
	@scripts/setup.sh test
	.venv/bin/pytest --numprocesses 2 --dist loadfile $(PYTEST_FLAGS)

lint:
	@scripts/setup.sh test
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	.venv/bin/lint-imports
