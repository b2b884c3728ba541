import robot


def drive_to_wall():
    robot.drive(10, 10)
    while robot.distances()[2] > 6:
        robot.wait(0.1)
    robot.stop()


drive_to_wall()
robot.turn(180)
drive_to_wall()
