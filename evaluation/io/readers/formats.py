"""Trackers' tables, as data. They are tried in order, and `description.py` gives the notation."""

from dataclasses import replace

from observer.evaluation.io.readers.description import Eye, Format, Gaze, Rule, point, two_eyes

FILLED, TRUE = r".+", r"true|1([.,]0*)?"
UNIT = "(ms|msec|milliseconds?|us|microseconds?|ns|s|secs?|seconds?)?"
CONFIDENT = Rule("confidence", low=0.6)

DATA_VIEWER = Format(
    "eyelink_dataviewer_fixations",
    (Gaze(point("currentfix@")),),
    "currentfixstart",
    "ms",
    duration="currentfixduration",
    duration_unit="ms",
    end="currentfixend",
    onsets_optional=True,
    viewer="recordingsessionlabel datafile",
    trial="trialindex triallabel",
    clock="zero",
)
DATA_VIEWER_SAMPLES = Format(
    "eyelink_dataviewer_samples",
    (Gaze(two_eyes("%gaze@", Rule("%inblink", TRUE, negated=True))), Gaze(point("averagegaze@"))),
    "timestamp",
    "ms",
    needs=("recordingsessionlabel trialindex triallabel sampleindex samplemessage datafile",),
    viewer=DATA_VIEWER.viewer,
    stimulus="videoname",
    trial=DATA_VIEWER.trial,
    message="samplemessage",
    onset="SYNCTIME",
)

PRO_LAB_VALID = Rule("validity%", "invalid|[234]", negated=True)
PRO_LAB = Format(
    "tobii_prolab",
    (
        Gaze(point("gazepoint@(dacspx|px)?")),
        Gaze(two_eyes("gazepoint%@(dacspx|px)?", PRO_LAB_VALID)),
        Gaze(point("gazepoint@mcspx"), on_picture=True),
        Gaze(point("gazepoint@mcsnorm"), "norm", on_picture=True),
    ),
    f"recordingtimestamp{UNIT} eyetrackertimestamp{UNIT} computertimestamp{UNIT}",
    unless="gazepointindex gazeeventtype .*adcspx",
    rows=(
        Rule("sensor", "eye ?tracker"),
        Rule(f"eyetrackertimestamp{UNIT}", FILLED),
        Rule("validityleft", FILLED),
        Rule("event", FILLED, negated=True),
    ),
    viewer="participantname participant recordingname",
    stimulus="presentedmedianame presentedstimulusname recordingmedianame",
    trial="recordingname",
    box=(
        *(f"presentedmedia{part}(dacspx|px)?" for part in ("positionx", "positiony", "width", "height")),
        *(f"originalmedia{part}(px)?" for part in ("width", "height")),
    ),
    screen=("recordingresolutionwidth(px)?", "recordingresolutionheight(px)?"),
    message="event",
)
PRO_LAB_FIXATIONS = replace(
    PRO_LAB,
    name="tobii_prolab_fixations",
    gaze=(Gaze(point("fixationpoint@(dacspx|px)?")), Gaze(point("fixationpoint@mcsnorm"), "norm", on_picture=True)),
    duration=f"(gaze|eyemovement)eventduration{UNIT}",
    duration_unit="ms",
    rows=(Rule("eyemovementtype", "fixation"),),
    once="eyemovementtypeindex",
)
STUDIO = Format(
    "tobii_studio",
    (
        Gaze(point("gazepoint@adcspx")),
        Gaze(two_eyes("gazepoint%@adcspx", Rule("validity%", high=1))),
        Gaze(point("gazepoint@mcspx"), on_picture=True),
    ),
    "recordingtimestamp",
    "ms",
    rows=(Rule("gazepointindex", FILLED), Rule("eyetrackertimestamp", FILLED), Rule("validityleft", FILLED)),
    viewer="participantname recordingname",
    stimulus="medianame",
    trial="recordingname",
    box=("mediaposx(adcspx)?", "mediaposy(adcspx)?", "mediawidth", "mediaheight"),
    screen=("recordingresolution",),
    message="studioevent",
)
STUDIO_FIXATIONS = replace(
    STUDIO,
    name="tobii_studio_fixations",
    gaze=(Gaze(point("fixationpoint@mcspx"), on_picture=True),),
    duration="gazeeventduration",
    duration_unit="ms",
    rows=(Rule("gazeeventtype", "fixation"), Rule("fixationindex", FILLED)),
    once="fixationindex",
)
STUDIO_2 = Format(
    "tobii_studio",
    (Gaze(two_eyes("gazepoint@%", Rule("validity%", high=1))), Gaze(point("gazepoint@"))),
    "timestamp",
    "ms",
    needs=("number validityleft stimuliname",),
    rows=(Rule("number", FILLED), Rule("validityleft", FILLED)),
    stimulus="stimuliname",
    box=STUDIO.box,
    message="event",
)
STUDIO_2_FIXATIONS = Format(
    "tobii_studio_fixations",
    (Gaze(point("mappedfixationpoint@"), on_picture=True),),
    "timestamp",
    "ms",
    duration="fixationduration",
    duration_unit="ms",
    rows=(Rule("fixationindex", FILLED),),
    once="fixationindex",
    stimulus="stimuliname",
    clock="auto",
)

SMI_IDF = Format(
    "smi_idf",
    (Gaze(point("bpor@(px)?")), Gaze(two_eyes("%por@(px)?", sides=("l", "r")))),
    "time",
    "us",
    rows=(Rule("type", "smp"),),
    stimulus="stimulus",
    trial="trial",
    message=3,
    message_rows=Rule("type", "msg"),
)
SMI_EVENTS = Format(
    "smi_begaze_events",
    (Gaze(point("location@")),),
    "start",
    "us",
    needs=("eventtype",),
    duration="duration",
    duration_unit="us",
    rows=(Rule("eventtype", "fixation.*"),),
    eye="eventtype",
    trial="trial",
    message=4,
    message_rows=Rule("eventtype", "userevent"),
)
BEGAZE = Format(
    "smi_begaze",
    (
        Gaze(point("pointofregardbinocular@(px)?", Rule("categorybinocular", "blink", negated=True))),
        Gaze(two_eyes("pointofregard%@(px)?", Rule("category% categorybinocular", "blink", negated=True))),
    ),
    "recordingtime(ms)?",
    "ms",
    rows=(Rule("categorygroup", "eye"),),
    viewer="participant",
    stimulus="stimulus",
    trial="trial",
    message="annotationname",
)
BEGAZE_FIXATIONS = replace(
    BEGAZE,
    name="smi_begaze_fixations",
    gaze=(Gaze(point("(fixation|visualintake)position@(px)?")),),
    time="eventstarttrialtime(ms)?",
    duration="eventduration(ms)?",
    duration_unit="ms",
    end="eventendtrialtime(ms)?",
    rows=(Rule("category", "fixation|visual intake"),),
    eye="eyelr",
    clock="zero",
)

PUPIL_CORE = Format(
    "pupil_core",
    (
        Gaze(point("normpos@"), "norm", "bottom-left", on_picture=True),
        Gaze(point("@norm", Rule("onsurf onsrf", TRUE)), "norm", "bottom-left", on_picture=True),
    ),
    "gazetimestamp timestamp worldtimestamp",
    "s",
    needs=("basedata gazetimestamp worldindex index",),
    unless="diameter starttimestamp",  # pupil_positions.csv holds the pupil's place in the eye camera
    valid=(CONFIDENT,),
)
PUPIL_CORE_FIXATIONS = Format(
    "pupil_core_fixations",
    (Gaze(point("normpos@", Rule("onsurf onsrf", TRUE)), "norm", "bottom-left", on_picture=True),),
    "starttimestamp",
    "s",
    duration="duration",
    duration_unit="ms",
    once="fixationid id",
)
ON_TARGET = Rule("(gaze|fixation)detected(onsurface|inreferenceimage)", TRUE)
PUPIL_CLOUD = Format(
    "pupil_cloud",
    (Gaze(point("gaze@px"), on_picture=True),),
    "timestampns",
    valid=(Rule("worn", TRUE), Rule("blinkid", r"\d.*", negated=True), ON_TARGET),
    viewer="recordingid",
    trial="sectionid",
)
PUPIL_CLOUD_SURFACE = replace(
    PUPIL_CLOUD,
    name="pupil_cloud_surface",
    gaze=(
        Gaze(point("gazepositiononsurface@normalized"), "norm", on_picture=True),
        Gaze(point("gazepositioninreferenceimage@px"), on_picture=True),
    ),
)
PUPIL_CLOUD_FIXATIONS = replace(
    PUPIL_CLOUD,
    name="pupil_cloud_fixations",
    gaze=(Gaze(point("fixation@normalized"), "norm", on_picture=True), Gaze(point("fixation@px"), on_picture=True)),
    time="starttimestampns",
    duration="durationms",
)

GAZEPOINT = Format(
    "gazepoint",
    (
        Gaze(point("bpog@", Rule("bpogv", TRUE)), "norm"),
        Gaze(two_eyes("%pog@", Rule("%pogv", TRUE), sides=("l", "r")), "norm"),
        Gaze(point("fpog@", Rule("fpogv", TRUE)), "norm"),
    ),
    r"time\d*",
    "s",
    stimulus="medianame",
    trial="mediaid",
    message="user",
    clock="auto",
)
GAZEPOINT_FIXATIONS = replace(
    GAZEPOINT,
    name="gazepoint_fixations",
    gaze=GAZEPOINT.gaze[2:],
    time="fpogs",
    duration="fpogd",
    duration_unit="s",
    rising="fpogid",
)

IMOTIONS = Format(
    "imotions",
    (Gaze(two_eyes("(et)?gaze%@", Rule("(et)?validity%(eye)?", high=1))), Gaze(point("(etgaze2d|gaze)@"))),
    "timestamp",
    "ms",
    needs=("etgaze(left|right|2d)x eventsource sourcestimuliname slideevent",),
    unless="fieldname",  # the names also head a table of metadata
    rows=(Rule("(et)?gaze(left|right|2d)?x", FILLED),),
    lost_value=-1,
    viewer="respondentname respondent name",
    stimulus="sourcestimuliname stimulusname",
    message="slideevent",
    onset="StartMedia",
    offset="EndMedia",
)

DIEM_NAMES = ["frame", *(f"{side}{part}" for side in ("left", "right") for part in ("x", "y", "pupil", "event"))]
DIEM = Format("diem", (Gaze(two_eyes("%@", Rule("%event", low=1, high=2))),), "frame", "ms", clock="zero")
BIDS = Format(
    "bids_physio", (Gaze(point("@coordinate")), Gaze(two_eyes("eye%@coordinate", sides=("1", "2")))), "(eye)?timestamp"
)

PLACE = "(gaze|eye|fix|fixation|por|screen|avg|mean)?(point|pos|position|coord|coordinate)?"
AXIS = f"{PLACE}@(pos|position|coord|coordinate|gaze)?(px|pix|pixels?|norm|normali[sz]ed|deg)?"
HAS_PUPIL = Rule("%pupil(size|diameter|area)?(mm)? pupil%(mm)?", r"0([.,]0*)?|-\d.*", negated=True)
TABLE = Format(
    "table",
    (
        Gaze(point(f"@px {AXIS}", HAS_PUPIL._replace(column=HAS_PUPIL.column.replace("%", ""))), None),
        Gaze(two_eyes(f"%(eye)?{AXIS} {PLACE}%@(px)? {PLACE}@%(px)?", HAS_PUPIL, sides=("l(eft)?", "r(ight)?")), None),
    ),
    f"(time|timestamps?|t|ts|sampletime|trialtime|gazetime|recordingtime|elapsed|elapsedtime){UNIT} ms seconds",
    valid=(CONFIDENT, Rule("(is|in)?(blink|lost|missing) trackloss", f"{TRUE}|yes", negated=True)),
    flag="(is|gaze)?valid(ity)?",
    viewer="(viewer|participant|subject|subj|sub|observer|respondent|user|person|pp)(id|name|nr|number|code)? pid",
    stimulus="(stimulus|stim|video|movie|clip|film|image|picture|img|media)(id|name|file|filename)?",
    trial="trial(id|index|nr|no|num|number)?",
    message="message msg marker",
    generic=True,
    clock="auto",
)
TABLE_FIXATIONS = replace(
    TABLE,
    name="table_fixations",
    time=f"(fix|fixation)?(onset|start)(time|timestamp)?{UNIT} {TABLE.time}",
    duration=f"(fix|fixation)?(duration|dur){UNIT}",
    end=f"(fix|fixation)?(offset|end|stop)(time|timestamp)?{UNIT}",
    onsets_optional=True,
)

FORMATS = (
    *(DATA_VIEWER, DATA_VIEWER_SAMPLES),
    *(PRO_LAB, PRO_LAB_FIXATIONS, STUDIO, STUDIO_FIXATIONS, STUDIO_2, STUDIO_2_FIXATIONS),
    *(SMI_IDF, SMI_EVENTS, BEGAZE, BEGAZE_FIXATIONS),
    *(PUPIL_CORE, PUPIL_CORE_FIXATIONS, PUPIL_CLOUD_SURFACE, PUPIL_CLOUD, PUPIL_CLOUD_FIXATIONS),
    *(GAZEPOINT_FIXATIONS, GAZEPOINT, IMOTIONS, TABLE_FIXATIONS, TABLE),
)


def with_columns(form: Format, named: dict[str, str]) -> Format:
    """A format with some columns named by the user, as patterns."""
    changes: dict = {role: column for role, column in named.items() if role not in ("x", "y", "valid")}
    if "x" in named:
        changes["gaze"] = (Gaze((Eye(named["x"], named["y"]),), None),)
    changes |= {f"{role}_unit": None for role in ("time", "duration") if role in named}
    if "valid" in named:
        changes["flag"] = named["valid"]
    return replace(form, **changes)
