import robot

for _ in range(4):
    robot.move(50)
    robot.turn(90)
