"""Imports a baked run into Blender, and compares what it plays with the run's trace.

blender --background --factory-startup --python compare_poses.py -- BAKED.glb TRACE.csv

It prints one line of JSON. `error` is how far any vertex ever is from where the trace has it.
"""

import collections
import csv
import json
import sys

import bpy
import numpy
from mathutils import Matrix, Quaternion

numpy.bool = bool  # Blender 3.4's glTF add-on is older than Debian's NumPy.
baked, trace = sys.argv[-2:]

for thing in list(bpy.data.objects):
    bpy.data.objects.remove(thing)
bpy.ops.import_scene.gltf(filepath=baked)
scene = bpy.context.scene

rows_at = collections.defaultdict(dict)
with open(trace, newline="", encoding="utf-8") as file:
    for row in csv.DictReader(file):
        rows_at[float(row["time"])][row["name"]] = row
names = {name for rows in rows_at.values() for name in rows}

Z_UP = Matrix(((1, 0, 0, 0), (0, 0, -1, 0), (0, 1, 0, 0), (0, 0, 0, 1)))


def corners_of(thing):
    meshes = [each.data for each in (thing, *thing.children) if each.type == "MESH"]
    return numpy.array([(*vertex.co, 1) for mesh in meshes for vertex in mesh.vertices]).T


corners = {name: corners_of(bpy.data.objects[name]) for name in names}
result = {"error": 0.0, "poses": 0, "wrongly_shown": 0}
for time, rows in rows_at.items():
    frame = time * scene.render.fps
    scene.frame_set(int(frame), subframe=frame % 1)
    for name in names:
        played = bpy.data.objects[name].matrix_world
        if name not in rows:
            result["wrongly_shown"] += played.to_scale().length > 0
            continue
        number = {key: float(text) for key, text in rows[name].items() if key != "name"}
        turn = Quaternion([number["q" + axis] for axis in "wxyz"]).to_matrix().to_4x4()
        pose = Z_UP @ Matrix.Translation([number[axis] for axis in "xyz"]) @ turn @ Z_UP.inverted()
        gaps = (numpy.array(played) - numpy.array(pose)) @ corners[name]
        result["error"] = max(result["error"], float(numpy.linalg.norm(gaps, axis=0).max()))
        result["poses"] += 1


def is_textured(thing):
    trees = [slot.material.node_tree for slot in thing.material_slots]
    return any(node.type == "TEX_IMAGE" and node.image.size[0] for t in trees for node in t.nodes)


result["textured"] = sum(is_textured(thing) for thing in bpy.data.objects)
print(json.dumps(result))
