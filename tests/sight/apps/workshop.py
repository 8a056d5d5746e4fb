"""A Tk app, so one with no tree: a menu, a form, a list with twin buttons, and a canvas."""

import tkinter
from tkinter import ttk

from journal import TITLE, note

root = tkinter.Tk()
root.title(TITLE)
root.geometry("640x480")
root.option_add("*Font", "{DejaVu Sans} -14")


def button(parent, label, action=lambda: None, says=None, **look):
    return tkinter.Button(
        parent, text=label, command=lambda: (note("clicked", says or label), action()), **look
    )


bar = tkinter.Menu(root)
for heading, items in (("File", ("New", "Print")), ("Edit", ("Undo", "Paste")), ("Help", ("About",))):
    menu = tkinter.Menu(bar, tearoff=False)
    for item in items:
        menu.add_command(label=item, command=lambda item=item: note("menu", item))
    bar.add_cascade(label=heading, menu=menu)
root.config(menu=bar)

for row, label in enumerate(("Name", "City")):
    tkinter.Label(root, text=label).place(x=12, y=14 + 36 * row)
    text = tkinter.StringVar()
    text.trace_add("write", lambda *_, label=label, text=text: note(label.lower(), text.get()))
    tkinter.Entry(root, textvariable=text).place(x=70, y=10 + 36 * row, width=200, height=28)

ticked = tkinter.BooleanVar()
check = tkinter.Checkbutton(
    root, text="Gift wrap", variable=ticked, command=lambda: note("wrap", ticked.get())
)
check.place(x=12, y=88)

rows = ["Apples", "Pears"]
labels = [tkinter.Label(root, text=name) for name in rows]
for row, label in enumerate(labels):
    label.place(x=20, y=136 + 40 * row)
    remove = tkinter.Button(root, text="Remove", command=lambda row=row: note("removed", rows[row]))
    remove.place(x=120, y=130 + 40 * row)


def swap():
    rows.reverse()
    for label, name in zip(labels, rows, strict=True):
        label.config(text=name)


def work():
    status.config(text="Loading…")
    progress.place(x=330, y=180, width=200, height=14)


def fail():
    status.config(text="Upload failed")
    progress.place_forget()


status, progress = tkinter.Label(root, text="Idle"), ttk.Progressbar(root, value=40)
status.place(x=330, y=140)
button(root, "Swap", swap).place(x=330, y=10)
button(root, "Work", work).place(x=420, y=10)
button(root, "Stop", fail).place(x=510, y=10)
button(root, "Save", says="grey Save").place(x=330, y=60)
blue = {"background": "#1e6fe0", "activebackground": "#1e6fe0", "foreground": "white"}
button(root, "Save", says="blue Save", **blue).place(x=540, y=405)

canvas = tkinter.Canvas(root, background="#fffff0", highlightthickness=0)
canvas.place(x=10, y=225, width=500, height=215)
drawn = {
    "Export PNG": canvas.create_text(90, 30, text="Export PNG", font="{DejaVu Sans} -14"),
    "导出 PDF": canvas.create_text(250, 30, text="导出 PDF", font="{WenQuanYi Micro Hei} -15"),
    "sentence": canvas.create_text(
        20, 70, text="Press start or else leave", anchor="w", font="{DejaVu Sans} -14"
    ),
    "arrow": canvas.create_polygon(400, 120, 440, 140, 400, 160, 412, 140, fill="#303030"),
    "ring": canvas.create_oval(60, 110, 140, 190, outline="#ff8800", width=12),
}
for name, item in drawn.items():
    canvas.tag_bind(item, "<ButtonPress>", lambda event, name=name: note("hit", name, x=event.x))

drawn_menu = tkinter.Frame(root, background="white")
for item in ("Rotate", "Mirror", "Delete"):
    label = tkinter.Label(drawn_menu, text=item, background="white", padx=16, pady=5)
    label.bind("<ButtonRelease>", lambda _, item=item: (note("menu", item), drawn_menu.place_forget()))
    label.pack(anchor="w")
canvas.bind("<ButtonRelease-3>", lambda _: drawn_menu.place(x=200, y=320))
root.bind("<Escape>", lambda _: (note("menu", "closed"), drawn_menu.place_forget()))
root.bind("<F2>", lambda _: (canvas.itemconfig(drawn["Export PNG"], text="Export PDF"), note("renamed")))
root.after(50, note, "ready")
root.mainloop()
