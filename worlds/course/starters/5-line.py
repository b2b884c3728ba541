import robot

while True:
    left, right = robot.ground()
    robot.drive(10, 10)
    robot.wait(0.05)
