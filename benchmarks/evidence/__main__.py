from benchmarks.pages import regenerate

INTRODUCTION = """
# Evidence

How Survalid's numbers compare with the three papers it implements, how its tests behave when there
is no effect, and what it gives on real cohorts. `make evidence` regenerates this page, and
`python -m benchmarks.evidence NAME` one section of it. Both need the public cohorts in the folder
that `SURVALID_SHARED` names.
"""

if __name__ == "__main__":
    regenerate("benchmarks.evidence", "evidence.md", INTRODUCTION)
