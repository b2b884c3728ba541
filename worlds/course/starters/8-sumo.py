import robot

while True:
    front = robot.proximity()[:5]
    left, right = robot.ground()
    robot.drive(10, 10)
    robot.wait(0.05)
