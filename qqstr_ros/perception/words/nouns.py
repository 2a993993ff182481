"""What else an object might be. Words fit it only if they fit about as well as the best of these."""

NOUNS = """\
apple, backpack, bag, ball, banana, basket, battery, bed, belt, bicycle, bin, blanket, block, board, book, bottle,
bowl, box, bracelet, bread, brush, bucket, cabinet, cable, calculator, camera, can, candle, cap, car, card, carpet,
carrot, carton, cat, chair, charger, clock, cloth, coin, comb, computer, cone, couch, cup, curtain, cushion, desk, dog,
doll, door, drawer, drill, egg, envelope, eraser, fan, floor, flower, folder, fork, fridge, glass, glasses, glove,
hammer, hand, handle, hat, headphones, jacket, jar, jug, kettle, key, keyboard, knife, lamp, laptop, lemon, lid,
magazine, marker, microwave, mirror, monitor, computer mouse, mug, notebook, orange, packet, pan, paper, pen, pencil,
person, phone, picture, pillow, pipe, plant, plate, pliers, plug, poster, pot, printer, remote control, robot arm,
ruler, scissors, screw, screwdriver, shadow, shelf, shirt, shoe, sign, sink, soap, sock, speaker, sponge, spoon, spray,
stapler, sticker, stone, stool, suitcase, switch, table, tablet, tape, teddy bear, television, tissue, tomato, tool,
towel, toy, tray, tripod, trousers, tube, umbrella, vase, wall, wallet, watch, wheel, window, wrench""".replace(
    "\n", " "
).split(", ")

# Those that things stand on, or that are on things.
SCENERY = [
    *("bed", "board", "cabinet", "carpet", "couch", "curtain", "desk", "door", "floor", "shelf", "table", "wall"),
    *("window", "cable", "picture", "poster", "shadow", "sign", "sticker"),
]
