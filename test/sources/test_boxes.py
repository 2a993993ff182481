import numpy as np
import pytest

from qqstr_ros.scene.errors import InputError
from qqstr_ros.scene.parameters.camera import CameraParameters
from qqstr_ros.sources import open_source

HEADER = "frame,id,x,y,w,h,conf,label\n"
ROWS = "1,-1,10.5,20,30,40.25,0.9,Würfel\n1,-1,1100,5,8,9,0.5,NA\n3,-1,11.5,20,30,40.25,0.8,Würfel\n"
CLEAN = HEADER + ROWS
EXPECTED = [
    [(10.5, 20, 30, 40.25, 0.9, "Würfel"), (1100, 5, 8, 9, 0.5, "NA")],
    [],
    [(11.5, 20, 30, 40.25, 0.8, "Würfel")],
]
GERMAN = CLEAN.replace(",", ";").replace(".", ",")


@pytest.fixture
def read(tmp_path):
    def read(content, encoding="utf-8"):
        path = tmp_path / "my detections é.csv"
        path.write_bytes(content.encode(encoding))
        with open_source(path, CameraParameters(width=1280, height=720)) as source:
            found = [frame.detections for frame in source]
        return [[(*box, *rest) for box, *rest in zip(d.boxes.tolist(), d.scores, d.labels, strict=True)] for d in found]

    return read


def reordered(order):
    return "".join(",".join(line.split(",")[index] for index in order) + "\n" for line in CLEAN.splitlines())


SAVED = {
    "clean": CLEAN,
    "no header": ROWS,
    "semicolons and decimal commas": GERMAN,
    "those with thousands": GERMAN.replace("1100", "1.100"),
    "those with no header": GERMAN.split("\n", 1)[1],
    "quoted thousands": CLEAN.replace("1100", '"1,100"'),
    "tabs": CLEAN.replace(",", "\t"),
    "spaces": CLEAN.replace(",", "  "),
    "spaces after commas": CLEAN.replace(",", ", "),
    "those without a header": ROWS.replace(",", ", "),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last newline": CLEAN.strip(),
    "letter case": HEADER.upper() + ROWS,
    "column order": reordered([7, 6, 5, 4, 3, 2, 0]),
    "blank rows": "\n" + CLEAN.replace("\n", "\n\n,,,,,,,\n  \n"),
    "a row for an empty frame": CLEAN.replace("3,-1", "2,-1,,,,,,\n3,-1"),
    "title": "Detections, run 3\n\n" + CLEAN,
    "separator line": "sep=;\n" + GERMAN,
    "trailing separators": CLEAN.replace("\n", ",,,\n"),
    "all quoted": "".join('"' + line.replace(",", '","') + '"\n' for line in CLEAN.splitlines()),
    "out of order": HEADER + "".join(ROWS.splitlines(keepends=True)[index] for index in (2, 0, 1)),
    "joined files": CLEAN.replace("3,-1", HEADER + "3,-1"),
    "percent": CLEAN.replace("0.9,", "90%,").replace(",0.5,", ",50%,").replace("0.8,", "80%,"),
    "corners": "frame,xmin,ymin,xmax,ymax,score,class,name\n1,10.5,20,40.5,60.25,0.9,7,Würfel\n"
    "1,1100,5,1108,14,0.5,8,NA\n3.0,11.5,20,41.5,60.25,0.8,7,Würfel\n",
    "centres": "Frame No,cx,cy,Width (px),Height (px),Confidence,Label\n1,25.5,40.125,30,40.25,0.9,Würfel\n"
    "1,1104,9.5,8,9,0.5,NA\n3,26.5,40.125,30,40.25,0.8,Würfel\n",
}


@pytest.mark.parametrize("form", SAVED)
def test_a_table_as_people_save_it_reads_like_a_clean_one(read, form):
    assert read(SAVED[form]) == EXPECTED


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_encodings(read, encoding):
    assert read(CLEAN, encoding) == EXPECTED


def test_score_and_label_are_optional(read):
    assert read("frame,x,y,w,h\n1,2,3,4,5\n") == [[(2, 3, 4, 5, 1.0, "")]]


def test_motchallenges_world_coordinates_are_no_label(read):
    assert read("1,7,2,3,4,5,0.5,-4.1,7.3,0\n") == [[(2, 3, 4, 5, 0.5, "")]]


def test_labels_stay_as_written(read):
    labels = ["007", "1,5", 'a "b"', "two\nlines", "=1+1", "#3"]
    rows = "".join('1,-1,2,3,4,5,1,"{}"\n'.format(label.replace('"', '""')) for label in labels)
    assert [row[-1] for row in read(HEADER + rows)[0]] == labels


def test_an_inch_mark_in_a_label_swallows_no_rows(read):
    rows = '1,-1,2,3,4,5,1,6" pipe\n1,-1,2,3,4,5,1,cup\n1,-1,2,3,4,5,1,8" pipe\n'
    assert [row[-1] for row in read(HEADER + rows)[0]] == ['6" pipe', "cup", '8" pipe']


def test_bad_boxes_are_left_for_the_tracker_to_count(read):
    (rows,) = read(HEADER + "1,-1,nan,3,inf,-5,1,cup\n1,-1,2,3,4,5,1,cup\n")
    assert np.array_equal(rows[0][:4], [np.nan, 3, np.inf, -5], equal_nan=True)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Title\n" + CLEAN + "\n4,-1,ten,2,3,4,1,cup\n", "line 7, column x: 'ten' is not a number"),
        (CLEAN + "4,-1,1,2\n", "line 5, column w: '' is no number"),
        (CLEAN + "4,-1,1,5,2,3,4,1,cup\n", "line 5: more than the 8 fields"),
        (CLEAN + '4,-1,1,2,3,4,1,"cup\n5,-1,1,2,3,4,1,cup\n', "line 5: a quotation mark is unmatched"),
        (CLEAN + "0,-1,1,2,3,4,1,cup\n", "line 5, column frame: '0' is below 1"),
        (CLEAN + "4.5,-1,1,2,3,4,1,cup\n", "'4.5' is not a whole number"),
        (CLEAN + "999999999999,-1,1,2,3,4,1,cup\n", "line 5, column frame.*beyond the limit"),
        (CLEAN + "4,-1,1,2,3,4,1," + "a" * 300, "line 5, column label.*longer than"),
        (HEADER + "2,-1,1,2,3,4,1,cup\n" * 5001, "frame 2: more than the limit of 5,000 boxes"),
        (HEADER + "2,-1,1,2,3,4,1,cup\n" * 40000, "frame 2: more than the limit of 5,000 boxes"),
        (CLEAN + "x" * 2_000_000, "line 5: too long"),
        (CLEAN.replace(",h,", ",hight,"), "line 1: the header has no column 'h'"),
        (CLEAN.replace(",y,", ",x,"), "line 1: the column 'x' is there twice"),
        ("Bild,Nr,a,b,c,d,e,f\n" + ROWS, "line 1: .* nor a header"),
        ("1,-1,ten,2,3,4,1,cup\n" + ROWS, "line 1, column x: 'ten'"),
        ("1,-1,5\n" + ROWS, "line 1: .* neither a row"),
        ("frame\tx\ty\tw\th\n1\t1,100\t2\t3\t4\n", "line 2, column x: '1,100' may hold a decimal comma or thousands"),
        (HEADER + "1,-1,0.1,0.2,0.3,0.4,1,cup\n", "give pixels, not fractions"),
        ("frame,x,y,w,h" + "," * 2000, "line 1: more than the limit of 1,000 columns"),
        ("some notes\n", "expected a table"),
        ("", "no rows"),
    ],
    ids=lambda value: value[:40],
)
def test_what_is_broken_or_ambiguous_is_refused_with_its_place(read, content, message):
    with pytest.raises(InputError, match=f"my detections é.csv.*{message}"):
        read(content)


def test_a_long_shuffled_table_keeps_every_row_and_its_line_numbers(read):
    frames = np.random.default_rng(0).permutation(np.repeat(np.arange(1, 8001), 7))
    content = HEADER + "".join(f"{frame},-1,{frame % 997},2,3,4,1,cup {frame % 5}\n" for frame in frames)
    assert read(content) == [[(frame % 997, 2, 3, 4, 1, f"cup {frame % 5}")] * 7 for frame in range(1, 8001)]
    with pytest.raises(InputError, match="line 56002, column y"):
        read(content + "1,-1,1,two,3,4,1,cup\n")


def test_one_score_on_another_scale_is_named_by_its_line(read):
    rows = [f"{frame},-1,10,20,30,40,{95 if frame == 7 else 0.9},cup\n" for frame in range(1, 30)]
    with pytest.raises(InputError, match=r"line 8.*95.*far above"):
        read(HEADER + "".join(rows))


def test_corners_under_no_header_are_named_as_the_likely_cause(read):
    rows = [f"{frame},-1,{20 * frame},{9 * frame},{20 * frame + 40},{9 * frame + 30},0.9\n" for frame in range(1, 40)]
    with pytest.raises(InputError, match="corners"):
        read("".join(rows))
