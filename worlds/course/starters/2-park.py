import robot

robot.drive(10, 10)
while True:
    print(robot.ground())
    robot.wait(0.5)
