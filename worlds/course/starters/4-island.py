import robot

while True:
    if min(robot.ground()) < 500:
        robot.stop()
    else:
        robot.drive(12, 12)
    robot.wait(0.1)
