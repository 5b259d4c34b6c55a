"""How spread out a shoal is in every frame. Points are (frame, fish, space).

These are compiled, since for a few fish a call to SciPy costs far more than the geometry.
"""

import numpy as np

from ethobook.compiling import compiled

FLAT = 1e-12  # a tetrahedron under this share of the shoal's width cubed has no volume


@compiled
def neighbour_distances(points: np.ndarray) -> np.ndarray:
    """Return each frame's mean distance from a fish to its nearest, or NaN if one is missing."""
    count, axes = points.shape[1:]
    means, nearest = np.empty(len(points)), np.empty(count)
    for frame, p in enumerate(points):
        nearest[:] = np.inf
        for i in range(count):
            for j in range(i):
                square = 0.0
                for axis in range(axes):
                    square += (p[i, axis] - p[j, axis]) ** 2
                nearest[i], nearest[j] = min(nearest[i], square), min(nearest[j], square)
        means[frame] = np.nan if np.isnan(p.sum()) else np.sqrt(nearest).mean()
    return means


def hull_sizes(points: np.ndarray) -> np.ndarray:
    """Return the area in 2D, or the volume in 3D, of each frame's convex hull.

    It is NaN where a fish is missing, and 0 where all lie on one line or, in 3D, one plane.
    """
    points = np.ascontiguousarray(points - points[:, :1], dtype=float)
    return _volumes(points) if points.shape[-1] == 3 else _areas(points)


@compiled
def _areas(frames: np.ndarray) -> np.ndarray:
    """Sweep each way along x, dropping corners that turn right, and sum the chains' triangles."""
    count = frames.shape[1]
    areas, order, chain = np.zeros(len(frames)), np.arange(count), np.arange(count)
    for frame, p in enumerate(frames):
        if np.isnan(p.sum()):
            areas[frame] = np.nan
            continue
        for i in range(1, count):  # sorting by insertion is quickest for so few
            while i and (p[order[i], 0], p[order[i], 1]) < (p[order[i - 1], 0], p[order[i - 1], 1]):
                order[i], order[i - 1] = order[i - 1], order[i]
                i -= 1
        for sweep in (order[::1], order[::-1]):
            n = 0
            for new in sweep:
                while n > 1 and _left(p, chain[n - 2], chain[n - 1], new) <= 0:
                    n -= 1
                chain[n], n = new, n + 1
            for i in range(n - 1):
                areas[frame] += _left(p, 0, chain[i], chain[i + 1]) / 2
    return areas


@compiled
def _left(p: np.ndarray, i: int, j: int, k: int) -> float:
    """Return twice the signed area of a triangle."""
    return (p[j, 0] - p[i, 0]) * (p[k, 1] - p[i, 1]) - (p[j, 1] - p[i, 1]) * (p[k, 0] - p[i, 0])


@compiled
def _volumes(frames: np.ndarray) -> np.ndarray:
    """Grow each hull point by point. A point adds a tetrahedron on each face that it can see."""
    count = frames.shape[1]
    volumes = np.zeros(len(frames))
    faces = np.empty((count * count, 3), np.int64)
    removed = np.empty_like(faces)
    removed_at, turn = np.zeros((count, count), np.int64), 0  # by directed edge
    for frame, p in enumerate(frames):
        if np.isnan(p.sum()):
            volumes[frame] = np.nan
            continue
        b, c, d, tiny = _corners(p)
        if abs(_bulge(p, 0, b, c, d)) <= tiny:
            continue
        faces[0, 0], faces[0, 1], faces[0, 2] = 0, b, c  # one triangle, facing both ways
        faces[1, 0], faces[1, 1], faces[1, 2] = 0, c, b
        n_faces = 2
        for step in range(-1, count):
            new, turn, kept, n_removed = d if step < 0 else step, turn + 1, 0, 0
            for face in range(n_faces):
                i, j, k = faces[face, 0], faces[face, 1], faces[face, 2]
                bulge = _bulge(p, i, j, k, new)
                if bulge > tiny:
                    volumes[frame] += bulge / 6
                    removed_at[i, j] = removed_at[j, k] = removed_at[k, i] = turn
                    removed[n_removed, 0], removed[n_removed, 1], removed[n_removed, 2] = i, j, k
                    n_removed += 1
                else:
                    faces[kept, 0], faces[kept, 1], faces[kept, 2] = i, j, k
                    kept += 1
            n_faces = kept
            for face in range(n_removed):
                for side in range(3):
                    i, j = removed[face, side], removed[face, (side + 1) % 3]
                    if removed_at[j, i] != turn and n_faces < len(faces):  # on the hole's rim
                        faces[n_faces, 0], faces[n_faces, 1], faces[n_faces, 2] = i, j, new
                        n_faces += 1
    return volumes


@compiled
def _corners(p: np.ndarray) -> tuple[int, int, int, float]:
    """Return three points that span a large tetrahedron with point 0, and a negligible bulge."""
    score = np.empty(len(p))
    for i in range(len(p)):
        score[i] = p[i, 0] ** 2 + p[i, 1] ** 2 + p[i, 2] ** 2
    b, tiny = int(score.argmax()), FLAT * score.max() ** 1.5
    for i in range(len(p)):
        x, y, z = _normal(p, 0, b, i)
        score[i] = x * x + y * y + z * z
    c = int(score.argmax())
    for i in range(len(p)):
        score[i] = abs(_bulge(p, 0, b, c, i))
    return b, c, int(score.argmax()), tiny


@compiled
def _normal(p: np.ndarray, i: int, j: int, k: int) -> tuple[float, float, float]:
    ax, ay, az = p[j, 0] - p[i, 0], p[j, 1] - p[i, 1], p[j, 2] - p[i, 2]
    bx, by, bz = p[k, 0] - p[i, 0], p[k, 1] - p[i, 1], p[k, 2] - p[i, 2]
    return ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx


@compiled
def _bulge(p: np.ndarray, i: int, j: int, k: int, new: int) -> float:
    """Return six times the signed volume between the face (i, j, k) and a point."""
    x, y, z = _normal(p, i, j, k)
    return x * (p[new, 0] - p[i, 0]) + y * (p[new, 1] - p[i, 1]) + z * (p[new, 2] - p[i, 2])
