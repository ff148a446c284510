"""What a column's name says that it holds."""

from augbench.datasets.readers.table import words


def _vocabulary(text: str) -> frozenset[str]:
    return frozenset(text.split())


_TIME = _vocabulary(
    "time times timestamp timestamps datetime date clock elapsed uptime epoch utc unix millis"
    " micros nanos milliseconds zeit zeitstempel tiempo tempo temps"
)
_TIME_ALONE = _vocabulary(
    "t ts s ms us ns sec secs second seconds minute minutes hour hours day month year"
)
_POSITION = _vocabulary(
    "lat latitude lon lng long longitude gps gnss alt altitude elevation location position pos"
    " easting northing utm odometer odo distance chainage bearing course satellites hdop"
)
_LABEL = _vocabulary(
    "label labels class classes target event events evento activity annotation category behaviour"
    " behavior gesture manoeuvre maneuver truth groundtruth anomaly klasse"
)
_ABOUT_LABEL = _vocabulary("is flag pred predicted prediction severity annotated synthetic fold")
_ID = _vocabulary("id uuid index idx unnamed row sample frame seq sequence counter packet step")
_NUMBERING = _vocabulary("id no nr num number name code")
_MOTION = _vocabulary(
    "acc accel acceleration accelerometer gyr gyro gyroscope mag magnetometer force velocity vel"
    " jerk ax ay az gx gy gz mx my mz accx accy accz gyrox gyroy gyroz pitch roll yaw"
    " throttle brake pedal steering"
)
_SENSOR = _MOTION | _vocabulary(
    "x y z speed gravity ecg eeg emg ppg signal value channel ch sensor current voltage pressure"
    " temp temperature vibration rpm"
)
# Widest first: a driver's trips belong together.
PEOPLE = ("driver", "rider", "subject", "participant", "person", "user", "patient", "route")
TRIPS = (
    *PEOPLE,
    *("group", "vehicle", "machine", "trip", "ride", "journey", "drive", "session", "trial"),
    *("recording", "run", "file", "filename", "series", "case", "device", "id"),
)
STARTS = _vocabulary("start starts begin from onset inicio início beginn debut début starttime")
ENDS = _vocabulary("end ends stop to until finish offset fim fin ende endtime")


def is_time(name: str) -> bool:
    own = set(words(name))
    return bool(own & _TIME) or (bool(own) and own <= _TIME_ALONE)


def is_label(name: str) -> bool:
    own = set(words(name))
    return bool(own & _LABEL) and not own & (_TIME | _MOTION)


def is_sensor(name: str) -> bool:
    return bool(set(words(name)) & _SENSOR)


def trip_noun(name: str) -> str | None:
    """What the column tells apart: a driver, for Driver ID or driver_name."""
    own = "".join(word for word in words(name) if word not in _NUMBERING) or "".join(words(name))
    own = own if own in TRIPS else own.removesuffix("id")
    return own if own in TRIPS else None


def why_no_channel(name: str) -> str | None:
    """What the column is, if by its name it could give the label away."""
    own = set(words(name))
    if is_time(name):
        return "time"
    if own & _POSITION and not own & _MOTION:  # acc_lat is lateral
        return "position"
    if is_label(name) or own & _ABOUT_LABEL:
        return "a label"
    if trip_noun(name) or "id" in own or (own & _ID and not own & _SENSOR):
        return "an id"
    return None
