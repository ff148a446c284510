import sys
from pathlib import Path

# For `invented` here, and `calibration` among the long studies.
sys.path += [str(Path(__file__).parent), str(Path(__file__).parents[1] / "studies")]
