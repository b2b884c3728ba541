import robot

while True:
    if min(robot.ground()) < 500:
        robot.turn(140)
    robot.drive(5, 5)
    robot.wait(0.1)
