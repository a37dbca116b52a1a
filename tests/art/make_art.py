"""Makes textured doors and a small level in Blender, and exports them in every format.

blender --background --factory-startup --python make_art.py -- FOLDER

examples/door/door.glb is the door.glb that this writes.
"""

import math
import sys

import bmesh
import bpy
import numpy

numpy.bool = bool  # Blender 3.4's glTF add-on is older than Debian's NumPy.
folder = sys.argv[-1] + "/"

WIDTH, HEIGHT, THICKNESS = 0.9, 2.0, 0.05


def door_image():
    """Green planks, with a yellow 7 and a striped kick plate, so that a misplaced texel shows."""
    v, u = numpy.mgrid[0:1:512j, 0:1:256j]
    plank = numpy.floor(u * 5.999)
    grain = numpy.sin(u * 260 + 3 * numpy.sin(v * 9 + plank * 2)) * 0.03
    shade = 0.92 + grain + 0.06 * numpy.sin(plank * 2.4) - 0.45 * (u * 6 % 1 < 0.04)
    color = shade[..., None] * numpy.array([0.16, 0.44, 0.40])
    bar = (abs(v - 0.84) < 0.018) & (abs(u - 0.5) < 0.15)
    stem = (abs(u - 0.615 + (0.84 - v) * 0.9) < 0.04) & (v > 0.64) & (v < 0.84)
    color[bar | stem] = [0.95, 0.78, 0.2]
    color[v < 0.12] = [0.12, 0.12, 0.12]
    color[(v < 0.12) & ((u * 0.9 + v * 2) * 5 % 1 < 0.5)] = [0.95, 0.78, 0.2]
    image = bpy.data.images.new("door paint", 256, 512)
    image.pixels = numpy.dstack([color, numpy.ones_like(u)]).ravel().tolist()
    image.filepath_raw = folder + "door paint.png"
    image.file_format = "PNG"
    image.save()
    return image


def material(name, color, image=None):
    made = bpy.data.materials.new(name)
    made.use_nodes = True
    shader = made.node_tree.nodes["Principled BSDF"]
    shader.inputs["Base Color"].default_value = (*color, 1)
    if image:
        texture = made.node_tree.nodes.new("ShaderNodeTexImage")
        texture.image = image
        made.node_tree.links.new(texture.outputs["Color"], shader.inputs["Base Color"])
    return made


def box(name, size, foot, paint=None, yaw=0):
    """With its origin in the middle of its underside, and its picture laid on from the front."""
    shape = bmesh.new()
    bmesh.ops.create_cube(shape, size=1)
    layer = shape.loops.layers.uv.new()
    for face in shape.faces:
        for loop in face.loops:
            loop[layer].uv = (loop.vert.co.x + 0.5, loop.vert.co.z + 0.5)
    bmesh.ops.translate(shape, vec=(0, 0, 0.5), verts=shape.verts)
    bmesh.ops.scale(shape, vec=size, verts=shape.verts)
    mesh = bpy.data.meshes.new(name)
    shape.to_mesh(mesh)
    if paint:
        mesh.materials.append(paint)
    made = bpy.data.objects.new(name, mesh)
    made.location = foot
    made.rotation_euler.z = math.radians(yaw)
    bpy.context.collection.objects.link(made)
    return made


def export(stem):
    bpy.ops.export_scene.gltf(filepath=folder + stem + ".glb")
    bpy.ops.export_scene.gltf(filepath=folder + stem + " apart.gltf", export_format="GLTF_SEPARATE")
    bpy.ops.export_scene.fbx(filepath=folder + stem + ".fbx", path_mode="COPY", embed_textures=True)
    bpy.ops.export_scene.fbx(filepath=folder + stem + " z.fbx", axis_up="Z", axis_forward="Y")
    bpy.ops.wm.obj_export(filepath=folder + stem + ".obj")
    bpy.ops.export_mesh.stl(filepath=folder + stem + ".stl", axis_up="Y", axis_forward="-Z")
    bpy.ops.export_mesh.ply(filepath=folder + stem + ".ply", axis_up="Y", axis_forward="-Z")


for thing in list(bpy.data.objects):
    bpy.data.objects.remove(thing)
door = box("Door", (WIDTH, THICKNESS, HEIGHT), (0, 0, 0), material("paint", (1, 1, 1), door_image()))
export("door")

plaster = material("plaster", (0.7, 0.62, 0.5))
door.location = (0.5, 0, 0)
box("Wall", (2, 0.2, 2.4), (-0.96, 0, 0), plaster)
box("Wall", (1, 0.2, 2.4), (1.46, 0, 0), plaster)
box("Lintel-convcol", (0.92, 0.2, 0.39), (0.5, 0, 2.01), plaster)
box("Crate", (0.5, 0.5, 0.5), (-1, -1.5, 0), material("crate", (0.5, 0.1, 0.05)), yaw=30)
box("UCX_Crate_01", (0.6, 0.6, 0.5), (-1, -1.5, 0), yaw=30)
box("Fence-colonly", (4, 0.1, 1), (0, 4, 0))
export("level")


def without_back(thing):
    """As artists save the faces that lie against the door."""
    shape = bmesh.new()
    shape.from_mesh(thing.data)
    shape.normal_update()
    turn = thing.rotation_euler.to_matrix()
    hidden = [face for face in shape.faces if (turn @ face.normal).y > 0.99]
    bmesh.ops.delete(shape, geom=hidden, context="FACES")
    shape.to_mesh(thing.data)


def added(paint):
    bpy.context.object.data.materials.append(paint)
    return bpy.context.object


# A door of several shells: open mouldings and a rose, a sign of one face, a knob that is sunk into
# the rose, and another that is inside out.
for thing in set(bpy.data.objects) - {door}:
    bpy.data.objects.remove(thing)
door.location = (0, 0, 0)
brass = material("brass", (0.8, 0.5, 0.1))
front = -THICKNESS / 2
facing = (math.pi / 2, 0, 0)
for height in (0.6, 1.5):
    bpy.ops.mesh.primitive_torus_add(
        major_segments=4, minor_segments=4, major_radius=0.4, minor_radius=0.03
    )
    moulding = added(plaster)
    shape = bmesh.new()
    shape.from_mesh(moulding.data)
    bmesh.ops.delete(shape, geom=[each for each in shape.verts if each.co.z < -0.01])
    shape.to_mesh(moulding.data)
    moulding.location = (0, front, height)
    moulding.rotation_euler = (math.pi / 2, math.pi / 4, 0)
bpy.ops.mesh.primitive_cylinder_add(radius=0.04, depth=0.02, location=(0.37, front - 0.01, 1))
added(brass).rotation_euler = facing
without_back(bpy.context.object)
for side in (-1, 1):
    bpy.ops.mesh.primitive_uv_sphere_add(radius=0.035, location=(0.37, side * 0.055, 1))
    added(brass).data.polygons.foreach_set("use_smooth", [True] * 512)
bpy.context.object.data.flip_normals()
bpy.ops.mesh.primitive_plane_add(size=0.15, location=(0, front - 0.001, 0.6), rotation=facing)
added(material("sign", (0.8, 0.05, 0.05)))
bpy.ops.export_scene.gltf(filepath=folder + "panelled.glb")
