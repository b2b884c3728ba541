import robot

while True:
    front = robot.proximity()[:5]
    robot.drive(8, 8)
    robot.wait(0.05)
