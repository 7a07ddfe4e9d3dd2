# `./run docs` copies this page to docs/, and `./run lint` compares the two.
algorithms_page = executable('algorithms_page', 'main.c', parser_sources,
                             dependencies: [core, libcrypto], build_by_default: false)
custom_target('algorithms.md', output: 'algorithms.md', capture: true, command: algorithms_page)
